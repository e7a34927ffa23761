C     CRYSTALLOGRAPHY: ELECTRON DENSITY BY A FOURIER SUM OVER REFLECTIONS.
      PROGRAM DENSTY
      PARAMETER (N=64, M=3000)
      REAL RHO(N,N,N), F(M), CT(0:N-1)
      INTEGER IH(M), IK(M), IL(M)
      DO 10 I = 0, N-1
   10 CT(I) = COS(6.2831853*I/N)
      DO 20 J = 1, M
         IH(J) = MOD(J, 15)
         IK(J) = MOD(J/15, 15)
         IL(J) = J/225
   20 F(J) = 1.0/(1 + MOD(J*7, 19))
      DO 40 IZ = 1, N
      DO 40 IY = 1, N
      DO 40 IX = 1, N/2
         S = 0
         DO 30 J = 1, M
   30    S = S + F(J)*CT(MOD(IH(J)*IX + IK(J)*IY + IL(J)*IZ, N))
         RHO(IX,IY,IZ) = S
   40 CONTINUE
      PRINT *, RHO(1,1,1), RHO(20,30,40)
      END

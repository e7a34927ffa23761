! Reactor physics: sweeps of discrete directions through a slab, for many energy groups.
module transport
  implicit none
contains
  subroutine sweep(sigma, source, mu, weight, flux)
    real(8), intent(in) :: sigma(:, :), source(:, :), mu(:), weight(:)
    real(8), intent(out) :: flux(:, :)
    real(8) :: edge, centre
    integer :: g, m, i
    flux = 0
    do g = 1, size(flux, 2)
      do m = 1, size(mu)
        edge = 0
        do i = 1, size(flux, 1)
          centre = (source(i, g) + 2 * mu(m) * edge) / (sigma(i, g) + 2 * mu(m))
          edge = max(2 * centre - edge, 0d0)
          flux(i, g) = flux(i, g) + weight(m) * centre
        end do
        do i = size(flux, 1), 1, -1
          centre = (source(i, g) + 2 * mu(m) * edge) / (sigma(i, g) + 2 * mu(m))
          edge = max(2 * centre - edge, 0d0)
          flux(i, g) = flux(i, g) + weight(m) * centre
        end do
      end do
    end do
  end subroutine
end module
program reactor
  use transport
  implicit none
  integer, parameter :: cells = 800, groups = 96, angles = 16
  real(8) :: sigma(cells, groups), source(cells, groups), flux(cells, groups), scatter(groups, groups), mu(angles), weight(angles)
  integer :: i, g, h, it
  mu = [((i - 0.5d0) / angles, i = 1, angles)]
  weight = 0.5d0 / angles
  forall (i = 1:cells, g = 1:groups) sigma(i, g) = 0.2d0 + 0.01d0 * mod(i + g, 13)
  forall (h = 1:groups, g = 1:groups) scatter(h, g) = 0.02d0 / (1 + abs(g - h))
  source = 1
  do it = 1, 25
    call sweep(sigma, source, mu, weight, flux)
    source = 1
    do g = 1, groups
      do h = 1, groups
        source(:, g) = source(:, g) + scatter(h, g) * flux(:, h)
      end do
    end do
  end do
  print *, sum(flux)
end program
